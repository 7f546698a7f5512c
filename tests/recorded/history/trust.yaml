# A Selvage trust file. Exchange it out of band, and compare the hash that
# `selvage trust show` prints.
version: 1
channel: mychannel
genesis: "5b1845401c288d99e8d9a301424ec3d794fa4ac96cc45d6ec78623a0db271606"
registry: selvage-registry
rollup_deadline_blocks: 10000

# What must be sealed. A rule may also have to_block, msp_ids, algorithms and exempt.
rules:
  - chaincode: asset
    from_block: 5

# Whose keys count. To replace a root, give it a to_block and add the new one.
roots:
  - msp_id: Org1MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehALHFmJ4IuXSoiUB4AneEsHmrGzg2njlqEbRH
      YitxPMA6usVRanjgq9REXqfgn76x/lWvnGAm3S4IqW6KF7x9SZsBSonUSlQz2UJT
      il7UPjFSyLyKSjVZTJ8lsvuhMuOJI/EuH0gyOChLlEsP2MqS7DdarNOchluF7EuR
      Axc4vJW4QZ+O4wgJYd0IXNRZqEwbHOIGBie7MB3app49iRoGmrGN/0ZWbDh8of5N
      Jw5sedlA+d1RCfKS0fxZxhiXZw5RU/5DzumJGDN1Ab81/I5bbxrcMzocx0hiIY5D
      jSFPEPMuHfGQ+pXDi9HjPoG3YEIbLoJd+GVHrX2ehCXXvd8vwt3sUm+a0xIZMELq
      v4Mwrsix5QObMjoGb4EOpPrE3ocUuqOHa/bAXpVZdxVM4SLkhKNw/A3f4TVhHxft
      XGAY4OKv5PGudkOxvibF0yxswmtnC7tYer+mK4sfJLUinHYnONfC6Q2BHjciBwOY
      JneTL8ZY3Yaw1RYJgz0WwmFuMlGV1oNcjFdCvBwHxEcpPmn2BVpP5S15jTBsAnip
      I5Zs1XEcObWHt/rCLZ9cdD3eG6hCH1ZK14lRTbYPaYHUkNLqUvlO2827RWKaDU0B
      sPQd4twZVpiExMSl1HHEeSPVgI8v+t9o2PXeMpoS2QJCqp0HKWzDGlMQOPsQBnhT
      m2kgtV0sJn0FWwt4axIJM+4OUA/q8u+bVm78QG6y4NDVwPyap1LkWwIVUt0uok3O
      LiA5LL810fRbjQltKXlOLc2egU2NTfhPnPnQ9ukgOjxncdOlCQiluRqbiIQ4ZilC
      //If7BO/EPN/R/ALGlTHHupuTbA1MU5h+vLQDiMNqdwdShFMtB0GaQCxS5XDWU+R
      Lh0FI2IXjWeTkyeNxHwyXAMDOW4/tYOWZLy+3v/nWFw53VAvLOf01QwSqWRpnTmi
      A57w9w2mKUbuVMBcBOHY2L8VDuk63oXAVFmdS2EE0Vts1uizuDvf5IDXuSqrM/mL
      2zWB77zaRGF494VhwR6ukWi0/IBQ2YZ/om7Uh5J6Xs0Fg1nlsKBOBWMAI87cABOD
      XchmdmpVQzXtu8J40XV4tejZCXujJf9zy1JnY/BbwLsgaWDTV2DCFuYJZNigVpok
      LrDIMOE6RuCUcFqqMhZthte/e3wp4m6IrzTP+o6LGDz+SlwmSbUc0HBWOlou+NTu
      uW1+wTnSxIpFad0IFS2AQh8e+74A0741ue9vFZ/KFDz6y4KrPUVtxMZ3Q2pcC1xE
      t5riAjjM0kD3fsn9uikNylMKS5otEBI6LGFXV8pQu8hiXEAyZ35doI0HKBX7u1QD
      uUMZ6IbGTUqt/fXvC+rX6qqHzMY9V302STWdUAMcqGU1mN2EAxQahFRHLEulGtFE
      f36kzX/Qhj0UsONGC3qjfni72FvkWbglrGKILI6JyCKVHzaHjn/brcn6bp2GG6lO
      zR+yir213LQB/gLYXqSnGq+USR7mnBvhBq22D1LAJCH+8M8X4akOVfN3mpubu5SW
      zq2WIKCRvE+REgUT2SzaDV9bfDHStmZPWwkWPwAIpuET67cVTPF2iUo4biqRCZCY
      2oR8DoeRRUubi5DGBEVipWcLv4rahL2E3swxb2cgZVuJeySD1Mf46waNerMLefn8
      ukIuQrWlbQQ8jiqP9V3I+k/5vpe0LqBeV3fIuGoju2sCit73wBsDnV6mZWDw6j4x
      r7HOUttZrLFnQ8h4ofRIDXpWIl95ruw38nrOKdQDxbvQcP0QZGuqtl9L055sbQwd
      LvRY2lGNSXzp0ZY/Ap72vWUeNixvmQN42kXF34Oel91ajfYSKNIQbSeLgIb+mpt4
      sBFYs4ysvUJ+Vx5OubM0TMxOkH3pCS3/2qg0AtyZaq9mTwhxM9w5V5gpGF7gKbNP
      dfe8FMqmmCVqC1ClnIhMNA4QTmAuB9oH+/XjCsy7SjhQTJVcxNi78r5UWRe1TfGf
      3sRxxSEKgptLFz6n8dUAwkSAiFT7BAMJp/XazMxYaEH/mFdORWfei4fJG0pmVIlc
      CWR5T3x3w3R+FG7HMwBv/CrjC3t7/VBIC9Spz1yYTqS/890T6lb3BjoDnepVXNvx
      hLOMnWIjzRMKcXRZABAzsDQ493RggSOv+hjYhf4vQBYfGODioK7T/0ebjlU5EItd
      /lVooqBUr11H+nwwSXk/FWLwwCjNDvWz/qgHwVt0nnnCl7db7ImRmwEx7noZ5eM6
      VYW3PEa5hZfaSc8ag9mIcNl3x38ikomm+wAuqBwGJSWfARFRWn1cR5VqzMhOI63J
      vEmgDMhcBZVpcLnY45BXrAaCOvEUDrFfN+sWIUptCTb3/6jzYXvEyA8axQFEdAtP
      zs1toA+jHAPtHqgB9WL8PGREWxaAGLk3qLYImALGpJLt/ed5wNiuBI+qKMN58uY1
      hevd07DtbMe48/8lvHVkCObmS40eSwQ+ssZ7knsROPsuW54wIJ+Bcilha7DlYE1/
      EkIqdhRqKMNztup5YrKw4Ns12/EGogkzhZfes5o5CuqXbD3cr6VDheiTnd0+ORCp
      QdieDfpcy+KoA9y0hQ/HfKr1ZkTfaYOiH8usnlKUvBannlnLMqBCRk7Pk79Mr95/
      dbtFK53q
      -----END PUBLIC KEY-----
  - msp_id: Org2MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehAKOM0DE2dgSj9hJhYvTuZBrg/a6sb/qbmNr+
      OgPjC2YoHSVzWK/VBe5LAH48XNdSdQc5r5nPFtoHdCMC4bUthpjKGzLs8NTogqtM
      nviap7ib4GkOsyuJNgy+8RM2tLbhavdJoXvh6prz7+pW9I4GfbWINWjKKMcuHKmb
      81UXVHULHMmy4Hjy0hQ1SuUQgTjVIUF4J/m0htGVD0vzCwEHzC1uNlvVBUWM0DvC
      sZuOR5LM+qJLbRQzscPxDYlc7z2+czjPujT2CA12Mrp6+mUy9vuv5nzBw26ET0+5
      YVAge5ernAOm2+BsX0d3il/fC0XYjFH/jz9AS8kuJolENZzrckwOwLUNhDDTsec8
      T11bqtSmqwUvzDB7KW5SyKxm10bUtkixaAzSfiggHyfm7FGhSnd2fpOdMBTGc0wM
      X2Dhi/oGFnw9DUhNwMBHhm9QBlaPPH7F/swpU04unPryXVlzos6oztmFvKQXL8j3
      7pN/ts9nPAyuXGbjWm4KiMSr0Yu4Kye9Kyo3lZAr85x4eajBjuf5bcV3ixY2nzM5
      Ol4k1MoKOAQlOhTKYAvOu2b0KDxAXGhDopFjHFRknV+psUw01iVFWFpU63gFgGBY
      33zMRvrCHrjRcdzsoB95D6tzEw1wQDitKu/tyFokrdUCw1dxM+yreyzjdg5d11f+
      shFylBX6+Lb2bPFQ9kvprJth/sR8ngrYLNgAi2fWhYsxfzslK7ZXTGss4DvbL6Jc
      /F6ZTbGYBw+tfjUN3ci5pz5M9K2KVdrbL0LuAzRKCTNUhpb8yWIPxCuULfe5KScE
      df4RGT/KrncaMqUkIE0sYGkw1Dl7J+TZ4PCmrwUYc91RWLeUwr/wwp6Vv7uInyDJ
      E9Y/3mvD+ZYu3Feeox4i0RZa5u2od9WwMphumm2TQMWrNqp0FCWxeIVzRXd2ks+u
      X5ymUDXqD3Mtm6AixGbRLeLMjKh0K8ffJtGIZYMLT/dky13OPMha9NBlVhDDo2K4
      YJgvX+dgSMu/wpkV4PoVGsciEkmiLRgHX6btzTg3KkSSw11s9Dj6ZDHanRcXpHg8
      6P7zowjw7THUWClaicoexGvlfNCJHY2l2lmVZx5IXEoMnk9eSoLvwHmZLEdtbZZE
      z+1IT/vATznev9GEkptYTtgg6GJFLMlrMdTrcgQVOhDnigi+G6G+8g/YhX/qXiHa
      dXJ9d1ZX0T0JdpCleATggXtm7M7WqFGld5wKXwpHGv+E1Tcgl0Lmmy7Oaa2ktZ8e
      STZAKN7Uv13ZJwhlGjmJwKBfSByn6c/FELDCQiTAvHIkYmPEC692bwJofLIuNQJ0
      x5HKS+gqP6BkgpLfen01KrB7PKZnVYVpH69ZvcZAHIgK4wA/zoBOjZEhV6Voaafy
      2y2H3s9g/muKsYZDsH7RfhvPKl1udnJ2kzfJv5yY7f6FmjeSIdypuuums7VQ/icy
      9bNQDzIP0n77AYPSFTDypF14F+JbozOhQB85c28HeG2GBNPASR2DAQrGEsqW/4w3
      /KO+hDRjw4tIHsD7GkMe4ygrompAGcWGJVy1zBFhAAJFOK1z6ZhCkkUCpPIltbq4
      ILb24Y/r2T4PRdv4i5VDWBzXifuRsitPpgMQBn/HCQbHTz1uJoY4BQWTHKGtQjWL
      g3Qi8HEY8cC+Wkux7Kn4Z8h1MB5m6BvsWiTJYEoq9MoQ1byNytwO+6asCoRFrTIy
      7gXw70cZbN0aYBK/dfow3Oh8o0vvGtsbaCy+MEIhKjD+ByL1k+Abx3CP48UfOR7G
      tW3PzCwjYPR6S6tPAlCFQTjfmt2PmZk2scXaudq7jiI4mPUSiLUcz80fYGSw4nNa
      vqG+UXusp5W6IPOEt+3N8JgpDGNMEcTDSrgc3hEeuTS8dKjFktCS7g0TFDhC5Klq
      kyg7172Jv53AbkV0iUaBQrP75owJ8eHCsH6iaS5mU88fuVCJBiMILaKr2ZOmSkJ5
      GKUQ97mVtOyQLOPjJ4eeqgqx7AYOv3IEN2koWVxKYd05nmD/JO2Bbrw8R7ohRt0a
      z5adWPGL4I1Q+AbZ7eKcF4nYUfZHDvUX9VHS6kyyg25J5uNA7mtiHqzRximLH1+L
      uruOzOKpOtkJ18k2xgKtgcf0EJKsRIR6vx0is/Q00NlIx7UrbaElAQJbh3adyqKz
      ISHKclULX7IsDqfSkXyLlRhZLMpVGOysy7NPZDo3yR/WjZA/GEQ5mbzf3Ma4L6Pl
      Al5Keq0Hy3lvEoidEKbJuVY0yrGyS0Yo5EJKqIkvlR52hq90hUWLj+OWe7IsHGDa
      32iW6WKG5lGRk4ljQP3vnrv2r134URPjGCjUHj8jZFnuUHchPVklPzhGAGra/RhQ
      xZOoYffEG8lWBUw0tKARsA+zO8zUl7P3YmJtLeGx/incVzcdHh5Wu1IGJI+SmQAq
      AfHFHso/Irg8m1vrvjf+k3U+G1zzVZoTSsny4ViHI0PRxyUryOufEcNfj8uQcDJS
      WN0JeV+j74j1DpaEqAj6z43Q3Eg6kzgCf+CGjST65PfCrT62NmMYzrR/NKZwlIej
      BWu63AThA5T4yk8RlX8+2THbVmokCdOLqusgM1uOBWwO5c4ETDs2YVMN7Gilsa7F
      8lYLA61f
      -----END PUBLIC KEY-----
  - msp_id: Auditor
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehADUSSWgZI6L1PIawiubQ7eGjlVfOcvx6EsjT
      Z16nLiQclDEP9sHI1hskzH6Ot+LQXzPXFzl1T3mUw3GCSY3euyOJ1iPcE+l841s7
      XWrYXlxwoogj5429LiwxGXbdiQUft7gXYJqjyJrticZwEfcSjCd7X/ausA5fxOgx
      vSCaot7e9sIPaiww/PWHSb46xL4HXwT/UOcCr4IncTY4IxRLVEbHr1YHf++twwA2
      lZVLADF4dZ/jy4eHaE12Il/jpGUigr0zyCVgK++psLo8G+KkniuaSWnqpPl5eQlL
      RTINFetlL4TY1jNXnTiMfIhYduN3qgzO6y5sF6Q2jY7ZMq7CZMOnWb1ZmTzt7XFZ
      kAiroSOrXzci3o+Mjw01BZRae04cU2eqQiGG4HtCAnLiKKfbgAnra6HOn9OvGG9w
      Q6Nlec4+rEuQvvpNKGSOy4HGZERT5Tkkn7A9QV9umdpAix6LCq4zaZqrhCi+Qwzm
      pbdwUS1h2KC9SON5/ZyTN/+ACyHV8RzR2Lv/bTq6WQI2PEnxNURcLWuHYWFaPhhF
      s6qaDmzjGI+bCEpIt48MESIzALPlw06kYUh1V6M9rUDy6B40qxDpwX1PqjgoR6EH
      0bMKiDsUJxqjo/ZF5GEDY6NqVE71aEIt7Wkdn6aBOznayyeVqNEalQvU2tQki52H
      PbphgKTfUtE8w2rPATwc21/zwSsmJehHjk8NaAVYZHNHeF+trlKcIC0/3s+BEcpZ
      uiteIWNP2ZVEzNO0CL/wYowKWUGxwqwv+RtKITQUFF/MzydnQ8DJXfgi1wKAy9Bg
      8CLIO/RD5nYRn1zD/UCMeBHLiCv1TCNjRHdf7O2rzk/hZuRQQo7RJ1JBUqgonTGa
      LGpb5fqy4jsnDPddT16TaomNAe+xE3+/qpwyw/IpKEPJzrCbo2aH3kAUV7IPBKGe
      XhCNNe5ddfeWpil0FlWOtU3ZkHrjd+HxsgbJUciupLMRBAASsDGcS+Uq45l1tbBE
      DUTB4lhi1xtngfgEK2gS0JRGF3L3PGu1xyYHwMeU1+2ufYm2GAQEe7b+0H6JwbM0
      5SPp0nKVjLjfQHWxzFTPhmSIQ2vNPdCzwmootDbdXvBXGmclhviSicad8zFfgpD9
      3kXd7pF0YgSDcxbxurcCxrM4V3p9fvkGuJXiAsBSXHsAKciDMXvv4nqenGAVjlzD
      /zcrHxNATzOh0iwlogV67GWIy6X5Hkmt+bWXK0rBuj+qHTWA2/DN1ZrzuLBq65KJ
      bD1gO2Jzc2xJpbUeYz03vtEVcolSCRGlc/SLkqfRA61sCiXTzCacYAiqwmuymXrD
      mwChC23F8+OGmeZUL3RS5NMC2bXGe/Z5lL2c8e28iq36zzqmS1LyInnyS2f8mtSa
      JtcaDDemvG7kTHSMbXPFo3BurncKOrj0cidcBWZdJkR1SP7RUVh1zWuEVF2y+/mP
      a+PODEgdd1Jcg1taG3OSm2gUyZFTVFjjEqoKPbuYuIdV2j0KG5WJB/1JIv5ZQeO/
      oHjsu65gMi0hSn+Scf84FM6W3fxc6vvH9jfp9KgRzMW6ZWOgVRWcBSW0yeLnDB65
      Zkp1kSgTV2g7/5T3MGXF5R0CgVsm9ldWz4tXcbOm1OKNtDKi6q+bbMafVCKcV2vt
      QeR4b7L30X+oaJrDgDBv6doKM6GNc+kwOvn9Xp3+e2VD+zNniUPf5u342RZnIPIh
      +t3IWqDtRbk4KDqba7eryMbffJ9hSKzq+JoLahvkM/GVjCfpwVkNC5YmiHtkFSP5
      FcThiZDk83Qi1yEqqS6senSC9wnmNuu2NMNV3KXe5e6+io/fHCTY+ZX/wnc/Ailu
      Jz9qvMWm4UBRwdKBeyPNPheY7zoMIAOAHGYfj/GOst1YcZN+mHdyCWa65Q3YErtb
      sINdv/ZrXSDDsgxph1Viza/WZ4ZBEORqX79AUuJIbEp1zf/JZvFuEH8+h4Zk0v+3
      c7lZ1KoB0zouj93UiIp1yCYV3JQF21WfAscLB4WaRUQ9nSrdQaNGCdIzz0Em6HWI
      bFt1N3aQUdlB+ZXOs9SdIT2lq1Z4UeFeqcBP/OaMze876Z3mddwG30E4uANckggr
      pbKOmHhf/E4hKpDF4epXl60Yqn0px9hqt8yx9AaVeoKNcq8q1DRCZqkwbKQN2Lae
      9C2ALcjJT3nHFzPTIhpWQjqd94QVeaa1P3eN/+4kHQn9lhXXXGuHu1/kEjMLlsdb
      1w91jV23gcziMHWlKZs9QCviUzeihAg6lyDoZtETmFml6y3Mel4lpYrWZUN4VYii
      fKagOTuutueeowDq8Oo0Qg+fzBXsMV0b9LeXydCdncvDxfS0IHEnw04CvAHLO0l3
      FwqtjqHqeTMIPSx6dxtQtSVIf69FHyMiJVxz2YVlL7HyfKdQ61v27RLXIteFLNi9
      GcuZq6mR1yik0Yr5qUHGAw61nEmU0dr8SqHBuY66cJFf5jrnOZ70w00lVDbt7BlE
      u+zb9pQ3S/6/tRAyvYOGxMZneki3MNJP83wkn+/xsZmNvvO3lgPnptKTAGZtwoNN
      5XwS6Giw4oQjaQXMs6e/faGc8BAQpFtlPOyuT/7Bg5XySCRuKmWjA17xKbRXwSKk
      26Cmnwmf
      -----END PUBLIC KEY-----
